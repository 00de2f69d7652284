"""Leather inspection: from a picture of a marked hide to polygons for the cutter."""

from pkgutil import extend_path

# colcon generates ladi_ros.msg in its install folder, which a checkout or a pip install would otherwise hide.
__path__ = extend_path(__path__, __name__)
