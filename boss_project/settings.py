"""The environment configures the deployment. Everything else is set in the console."""

import os
from pathlib import Path
from typing import Any

import dj_database_url

from core.home import open_home, read_key

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the templates inside this package; a checkout has them at its top.
BOSS_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent
BOSS_HOME = open_home()
BOSS_KEY_FILE = BOSS_HOME / "keys" / "vault.key"
BOSS_REDIS_URL = os.environ.get("BOSS_REDIS_URL", "")
BOSS_STORAGE_URL = os.environ.get("BOSS_STORAGE_URL", "")
BOSS_PUBLIC_URL = os.environ.get("BOSS_PUBLIC_URL", "").rstrip("/")
BOSS_LEASE_SECONDS = float(os.environ.get("BOSS_LEASE_SECONDS", "30"))

SECRET_KEY = read_key(BOSS_HOME / "keys" / "django.key")
DEBUG = False

INSTALLED_APPS = [
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_htmx",
    "rest_framework",
    "drf_spectacular",
    "core",
    "gateway",
    "conversations",
    "plans",
    "deliverables",
    "memory",
    "council",
    "ops",
    "console",
    "api",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BOSS_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [BOSS_ASSETS / "static"]

_database: dict[str, Any]
if _database_url := os.environ.get("BOSS_DATABASE_URL"):
    _database = dict(dj_database_url.parse(_database_url))
else:
    _database = {"ENGINE": "django.db.backends.sqlite3", "NAME": BOSS_HOME / "boss.sqlite3"}
if _database["ENGINE"].endswith("sqlite3"):
    _database["CONN_MAX_AGE"] = None
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        # FULL, because NORMAL can lose a budget reservation on power loss.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    }
else:
    _database["CONN_HEALTH_CHECKS"] = True
    _database.setdefault("OPTIONS", {}).update(
        pool={"min_size": 1, "max_size": 10},
        # A frozen worker must not keep the writers' turn.
        options="-c idle_in_transaction_session_timeout=20s",
    )
DATABASES = {"default": _database}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [BOSS_ASSETS / "locale"]
TIME_ZONE = "UTC"
USE_TZ = True
