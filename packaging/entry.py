"""The program that the packaged nbgui starts with."""

import os
import sys

if sys.platform == "linux":
    # The loader has read this already. Programs that nbgui starts, such as a file manager, need their own libraries.
    os.environ["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH_ORIG", "")
    if not os.environ["LD_LIBRARY_PATH"]:
        del os.environ["LD_LIBRARY_PATH"]
os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # So that another nbgui, such as the child, sets it up afresh.

from nbgui.core.io.arrays import child

if sys.argv[1:2] == [child.FLAG]:
    child.serve(*sys.argv[2:])
else:
    from nbgui.cli import main

    sys.exit(main())
