"""Package metadata, for both pip and colcon."""

from pathlib import Path

from setuptools import find_packages, setup

NAME = "minimax_nav"
ROS_WHEELS = [
    "ros-rclpy[fastrtps]",
    "ros-diagnostic-msgs",
    "ros-geometry-msgs",
    "ros-nav-msgs",
    "ros-std-msgs",
    "ros-std-srvs",
    "ros-visualization-msgs",
]
HAS_ROS_WHEELS = (
    "sys_platform == 'linux' and platform_machine == 'x86_64' and python_version == '3.11'"
)
EXTRAS = {
    "ros": [f"{wheel}; {HAS_ROS_WHEELS}" for wheel in ROS_WHEELS],
    "zones": ["shapely>=2", "pyproj", "Pillow"],
    "mavlink": ["pymavlink", "pyserial"],
    "report": ["matplotlib"],
    "replay": ["rosbags"],
    "campaign": ["joblib>=1.4", "tqdm"],
    "gym": ["gymnasium>=1"],
}
EXTRAS["all"] = sorted({need for needs in EXTRAS.values() for need in needs})


def files(folder: str) -> list[str]:
    return sorted(str(path) for path in Path(folder).glob("*") if path.is_file())


setup(
    name=NAME,
    version="0.1.0",
    description="Worst-case on-line learning that steers a UAV round zones it was not told about",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={NAME: ["py.typed"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}/launch", files("launch")),
        (f"share/{NAME}/config", files("config")),
        (f"lib/{NAME}", files("scripts")),
    ],
    install_requires=["numpy", "numba", "pyyaml"],
    extras_require=EXTRAS,
    entry_points={"console_scripts": ["minimax-nav = minimax_nav.cli:main"]},
)
