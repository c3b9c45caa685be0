"""`python -m ape_app.workers ROLE`"""

import os
import sys
from importlib import import_module

role = sys.argv[1]
getattr(import_module(f"ape_app.workers.{role}"), role.title())().serve()
os._exit(0)  # all is written, and to free a large job object by object would keep the window waiting
