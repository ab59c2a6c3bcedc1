"""The environment configures the deployment. Everything else is set in the console."""

import os
from pathlib import Path
from urllib.parse import urlsplit

from boss_project import environment
from core.home import read_key

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the templates inside this package; a checkout has them at its top.
BOSS_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent
BOSS_HOME = environment.home()
BOSS_KEY_FILE = BOSS_HOME / "keys" / "vault.key"
BOSS_REDIS_URL = environment.url("BOSS_REDIS_URL", ("redis", "rediss", "unix"), "redis://host:6379")
BOSS_STORAGE_URL = os.environ.get("BOSS_STORAGE_URL", "")
BOSS_PUBLIC_URL = environment.public_url()
BOSS_HOST_NAMES = os.environ.get("BOSS_HOST_NAMES", "").lower().replace(",", " ").split()
BOSS_LEASE_SECONDS = environment.number("BOSS_LEASE_SECONDS", 30, 0.5, 3600)
BOSS_SWEEP_SECONDS = environment.number("BOSS_SWEEP_SECONDS", 5, 0.05, 60)
BOSS_GRACE_SECONDS = environment.number("BOSS_GRACE_SECONDS", 20, 0, 3600)
BOSS_THREADS = int(environment.number("BOSS_THREADS", 128, 1, 1024))
BOSS_CELERY_APP = "boss_project.celery.app"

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
    "drf_spectacular_sidecar",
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
    "boss_project.middleware.KnownHosts",
    "django.middleware.security.SecurityMiddleware",
    "api.http.middleware.ApiUrls",
    "boss_project.middleware.ContentPolicy",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "console.responses.ShowProblems",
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
                "console.shell.context",
            ],
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "console.templatetags.ui",
            ],
        },
    }
]
ROOT_URLCONF = "boss_project.urls"
ASGI_APPLICATION = "boss_project.asgi.application"
# Each web process feeds its own layer from core.live, which is what crosses processes.
CHANNEL_LAYERS = {
    "default": {"BACKEND": "channels.layers.InMemoryChannelLayer", "CONFIG": {"capacity": 1000}}
}

REST_FRAMEWORK = {
    "DEFAULT_SCHEMA_CLASS": "api.http.openapi.OperationSchema",
    "UNAUTHENTICATED_USER": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "AI BOSS",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "POSTPROCESSING_HOOKS": [],
    # That check would load the whole API, and against the wrong URLconf.
    "ENABLE_DJANGO_DEPLOY_CHECK": False,
}

STATIC_URL = "/static/"
STATICFILES_DIRS = [BOSS_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True
WHITENOISE_ALLOW_ALL_ORIGINS = False

DATABASES = {"default": environment.database(BOSS_HOME)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [BOSS_ASSETS / "locale"]
TIME_ZONE = "UTC"
USE_TZ = True

# This list cannot say "any address": boss_project.hosts decides.
ALLOWED_HOSTS = ["*"]
CSRF_TRUSTED_ORIGINS = [BOSS_PUBLIC_URL] if BOSS_PUBLIC_URL else []
LOGIN_URL = "/login"
# Cookies ignore ports, and a NAS serves other Django applications from the same host.
SESSION_COOKIE_NAME = "boss_session"
CSRF_COOKIE_NAME = "boss_csrf"
LANGUAGE_COOKIE_NAME = "boss_language"
CSRF_COOKIE_HTTPONLY = LANGUAGE_COOKIE_HTTPONLY = True
DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * 1024**2
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000
if BOSS_PUBLIC_URL.startswith("https:"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = urlsplit(BOSS_PUBLIC_URL).netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    # An hour: HSTS covers every port of a host, and a NAS may serve plain HTTP on others.
    SECURE_HSTS_SECONDS = 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
else:
    # Browsers ignore this header over plain HTTP, and complain about it.
    SECURE_CROSS_ORIGIN_OPENER_POLICY = None

_LOG_LEVEL = environment.choice("BOSS_LOG_LEVEL", "WARNING", "ERROR", "INFO", "DEBUG")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "boss_project.logs.JsonLines"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    # Only our own packages get more talkative: libraries log whole requests at DEBUG.
    "root": {"handlers": ["stderr"], "level": "ERROR" if _LOG_LEVEL == "ERROR" else "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "NOTSET"},
        "django.request": {"level": "ERROR" if _LOG_LEVEL == "WARNING" else _LOG_LEVEL},
        **{
            name: {"level": _LOG_LEVEL}
            for name in ("core", "gateway", "council", "ops", "orchestrator", "uvicorn.access")
        },
    },
}
