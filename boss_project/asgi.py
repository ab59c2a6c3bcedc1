import os
import warnings

from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "boss_project.settings")
# Sets Django up, which the imports below need.
django_application = get_asgi_application()

from channels.auth import AuthMiddlewareStack  # noqa: E402
from channels.routing import ProtocolTypeRouter, URLRouter  # noqa: E402
from django.urls import re_path  # noqa: E402

from boss_project.bodies import BodyLimit  # noqa: E402
from boss_project.sockets import HintRelay, OwnerOnly, refuse  # noqa: E402
from console.routing import websocket_urlpatterns  # noqa: E402

# WhiteNoise hands over plain files, which Django reads whole. Static files are small.
warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")

sockets = URLRouter([*websocket_urlpatterns, re_path("", refuse)])  # type: ignore[arg-type,list-item]
application = ProtocolTypeRouter(
    {
        "http": BodyLimit(django_application),
        "websocket": AuthMiddlewareStack(OwnerOnly(HintRelay(sockets))),
    }
)
