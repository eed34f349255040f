// Numbers and ticks, for both the maps and the charts.

function figure(value, digits = 3) {
  const rounded = Math.abs(value) >= 10 ** digits ? Math.round(value) : value.toPrecision(digits);
  return String(Number(rounded));
}

/** With commas between the thousands. `Intl` is slow to load. */
function fixed(value, decimals) {
  const text = (Number(value.toFixed(decimals)) || 0).toFixed(decimals);
  return text.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

/** Seconds on a flight's clock. `tenths` in words.py rounds in just the same way. */
function tenths(ms) {
  return fixed(Math.floor((ms + 50) / 100) / 10, 1);
}

/** Round values between `low` and `high`, at most about `count` of them. */
function ticks(low, high, count, least = 0) {
  const rough = Math.max((high - low) / Math.max(count, 1), least);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => power * factor >= rough * 0.999);
  const values = [];
  for (let n = Math.ceil(low / step - 1e-9); n * step <= high + step * 1e-9; n++) {
    values.push(Number((n * step).toPrecision(12)));
  }
  return values;
}

/** The last index whose key is at most `value`, or 0. Keys rise with the index. */
function lastAtMost(count, key, value) {
  let [low, high] = [0, count - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (key(middle) <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}
