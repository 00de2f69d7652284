"""The Python package alone, for pip. colcon builds with CMakeLists.txt, which adds the ROS interfaces."""

from setuptools import find_packages, setup

setup(
    packages=find_packages(include=["ladi_ros*"]),
    package_data={"": ["*.css", "*.html", "*.js", "*.npz", "*.yaml"]},
)
