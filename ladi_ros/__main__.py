import sys

from ladi_ros.cli.main import main

sys.exit(main())
