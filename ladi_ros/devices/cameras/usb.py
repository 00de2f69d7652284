"""What Linux must allow before a USB3 Vision camera works. Aravis only finds no camera, or gets partial frames."""

import os
from pathlib import Path

from ladi_ros.errors import LadiError

SYS, DEV = Path("/sys"), Path("/dev")
USB3_VISION = ("ef", "05")  # an interface's class and subclass
MEMORY_MB = 1000


def check_access() -> str:
    cameras = {
        interface.resolve().parent
        for interface in SYS.glob("bus/usb/devices/*:*")
        if (_read(interface / "bInterfaceClass"), _read(interface / "bInterfaceSubClass")) == USB3_VISION
    }
    if not cameras:
        raise LadiError("no USB3 Vision camera is plugged in")
    for camera in sorted(cameras):
        device = DEV / f"bus/usb/{int(_read(camera / 'busnum')):03}/{int(_read(camera / 'devnum')):03}"
        if not os.access(device, os.R_OK | os.W_OK):
            rule = f'SUBSYSTEM=="usb", ATTRS{{idVendor}}=="{_read(camera / "idVendor")}", MODE="0660", GROUP="plugdev"'
            raise LadiError(
                f"this user may not open {device}; join the group plugdev, put the line {rule} "
                "into /etc/udev/rules.d/60-ladi.rules, and plug the camera in again"
            )
    return f"this user may open all {len(cameras)} USB3 Vision cameras"


def check_memory() -> str:
    limit = int(_read(SYS / "module/usbcore/parameters/usbfs_memory_mb"))
    if 0 < limit < MEMORY_MB // 4:  # 0 is no limit
        raise LadiError(
            f"usbfs_memory_mb is {limit}, too little for whole frames; "
            f"add usbcore.usbfs_memory_mb={MEMORY_MB} to the kernel's command line, and restart"
        )
    return f"usbfs_memory_mb is {limit}"


def _read(path: Path) -> str:
    return path.read_text().strip()
