// Metres east and north of the origin, as degrees.

/**
 * The mission's frame is azimuthal equidistant on WGS 84, so a place is the end of a geodesic from
 * the origin. This is Vincenty's (1975) solution of that direct problem.
 */
function toLatLon([lat, lon], east, north) {
  const { sin, cos, atan, atan2, tan, hypot, PI } = Math;
  const f = 1 / 298.257223563;
  const polar = 6378137 * (1 - f);
  const [bearing, reduced] = [atan2(east, north), atan((1 - f) * tan((lat * PI) / 180))];
  const [sinU, cosU, sinB, cosB] = [sin(reduced), cos(reduced), sin(bearing), cos(bearing)];
  const [fromEquator, sinAlpha] = [atan2(sinU, cosU * cosB), cosU * sinB];
  const cos2Alpha = 1 - sinAlpha ** 2;
  const u2 = cos2Alpha * (1 / (1 - f) ** 2 - 1);
  const A = 1 + (u2 / 16384) * (4096 + u2 * (-768 + u2 * (320 - 175 * u2)));
  const B = (u2 / 1024) * (256 + u2 * (-128 + u2 * (74 - 47 * u2)));
  const spherical = hypot(east, north) / (polar * A);
  let [arc, middle] = [spherical, 0];
  for (let round = 0; round < 6; round++) {
    middle = cos(2 * fromEquator + arc);
    const third = (B / 6) * middle * (4 * sin(arc) ** 2 - 3) * (4 * middle ** 2 - 3);
    const second = (B / 4) * (cos(arc) * (2 * middle ** 2 - 1) - third);
    arc = spherical + B * sin(arc) * (middle + second);
  }
  const [s, c] = [sin(arc), cos(arc)];
  const across = (1 - f) * hypot(sinAlpha, sinU * s - cosU * c * cosB);
  const C = (f / 16) * cos2Alpha * (4 + f * (4 - 3 * cos2Alpha));
  const lag = (1 - C) * f * sinAlpha * (arc + C * s * (middle + C * c * (2 * middle ** 2 - 1)));
  const turned = ((atan2(s * sinB, cosU * c - sinU * s * cosB) - lag) * 180) / PI;
  const latitude = (atan2(sinU * c + cosU * s * cosB, across) * 180) / PI;
  return [latitude, ((lon + turned + 540) % 360) - 180];
}
