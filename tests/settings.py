import atexit
import os
import shutil
import tempfile

# Tests never touch a real data folder, and never inherit a deployment's settings.
for _name in ("BOSS_DATABASE_URL", "BOSS_REDIS_URL", "BOSS_STORAGE_URL", "BOSS_PUBLIC_URL"):
    os.environ.pop(_name, None)
os.environ["BOSS_HOME"] = tempfile.mkdtemp(prefix="boss-test-")
atexit.register(shutil.rmtree, os.environ["BOSS_HOME"], ignore_errors=True)
if _on_postgres := os.environ.get("BOSS_TEST_DATABASE") == "postgresql":
    # conftest.py starts a server, and puts its port in place of this one.
    os.environ["BOSS_DATABASE_URL"] = "postgresql://boss@127.0.0.1:1/boss"

from boss_project.settings import *  # noqa: E402, F403
from boss_project.settings import DATABASES  # noqa: E402

os.environ.pop("BOSS_DATABASE_URL", None)
if not _on_postgres:
    # A real file, so that threads and child processes share it and really commit.
    DATABASES["default"]["TEST"] = {"NAME": DATABASES["default"]["NAME"]}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Or every test client would list all the static files first.
WHITENOISE_AUTOREFRESH = True
