"""Web servers on loopback, and a guard whose DNS is a dictionary."""

import datetime
import ssl
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from sandbox.guard import Guard


class Site(ThreadingHTTPServer):
    """Serves `pages`, and records each connection and request. Use it as a context manager."""

    def __init__(self, address="127.0.0.1", port=0, certificate=None):
        super().__init__((address, port), _Handler)
        self.port = self.server_address[1]
        self.host = f"{address}:{self.port}"
        self.pages, self.requests, self.connections = {}, [], 0
        self.scheme = "https" if certificate else "http"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(
                self.socket, server_side=True, do_handshake_on_connect=False
            )

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def verify_request(self, request, client_address):
        self.connections += 1
        return True

    def url(self, path="/", name=None):
        return f"{self.scheme}://{f'{name}:{self.port}' if name else self.host}{path}"

    def serve(self, path, body="", mime="text/html; charset=utf-8", status=200, **headers):
        """Add a page and return its URL. A callable body writes the whole answer itself."""
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        self.pages[path] = (body, status, {"Content-Type": mime, **headers})
        return self.url(path)

    def guard(self, **names):
        """A guard that allows this server alone. `shop="127.0.0.1"` resolves shop.test."""
        return fake_guard(self.host, {f"{name}.test": [ip] for name, ip in names.items()})


class _Handler(BaseHTTPRequestHandler):
    def handle(self):
        with suppress(OSError):
            super().handle()

    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        missing = ("Not found", 404, {"Content-Type": "text/plain"})
        body, status, headers = self.server.pages.get(self.path.partition("?")[0], missing)
        if callable(body):
            return body(self)
        data = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        return self.wfile.write(data)

    def log_message(self, *args):
        pass


def fake_guard(allowed="", names=None):
    return Guard.allowing(allowed, lambda host: (names or {}).get(host, []))


def certificate(folder, name, days=90):
    """A self-signed certificate and its key in one file. Trust it with SSL_CERT_FILE."""
    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    now = datetime.datetime.now(datetime.UTC)
    signed = (
        x509.CertificateBuilder(subject, subject, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - datetime.timedelta(days=30))
        .not_valid_after(now + datetime.timedelta(days=days, hours=1))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path = folder / f"{name}.pem"
    path.write_bytes(secret + signed.public_bytes(pem))
    return path
