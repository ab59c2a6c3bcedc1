import atexit
import os
import shutil
import tempfile

# Tests never touch a real data folder, and never inherit a deployment's settings.
for _name in ("BOSS_DATABASE_URL", "BOSS_REDIS_URL", "BOSS_STORAGE_URL", "BOSS_PUBLIC_URL"):
    os.environ.pop(_name, None)
os.environ["BOSS_HOME"] = tempfile.mkdtemp(prefix="boss-test-")
atexit.register(shutil.rmtree, os.environ["BOSS_HOME"], ignore_errors=True)

from boss_project.settings import *  # noqa: E402, F403
from boss_project.settings import DATABASES  # noqa: E402

# A real file, so that threads and child processes share it and really commit.
DATABASES["default"]["TEST"] = {"NAME": DATABASES["default"]["NAME"]}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
