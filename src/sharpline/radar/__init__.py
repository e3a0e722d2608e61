"""The FMCW radar chain: a raw capture goes in, and a point cloud with super-resolved angles comes out."""

from sharpline.radar.calibrate import calibrate_radar
from sharpline.radar.chain import point_cloud, stream_points
from sharpline.radar.config import RadarConfig
from sharpline.radar.points import PointCloud
from sharpline.radar.simulation import Reflector, simulate_cube

__all__ = ["PointCloud", "RadarConfig", "Reflector", "calibrate_radar", "point_cloud", "simulate_cube", "stream_points"]
