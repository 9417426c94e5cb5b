"""OpenID Connect, against a small provider on loopback that can be told to misbehave."""

import threading
import time
from urllib.parse import parse_qsl, urlsplit

import pytest
from flask import Flask, request
from joserfc import jwt
from joserfc.jwk import ECKey, KeySet
from werkzeug.serving import make_server

from autograder.web.site.app import create_site_app
from autograder.web.site.state import Site
from tests.support import write

KEY, OTHER_KEY = ECKey.generate_key(), ECKey.generate_key()


@pytest.fixture(scope="module")
def provider():
    app = Flask("provider")
    server = make_server("127.0.0.1", 0, app)
    app.issuer = f"http://127.0.0.1:{server.port}"

    @app.get("/.well-known/openid-configuration")
    def configuration():
        ends = {"authorization_endpoint": "/ask", "token_endpoint": "/token", "jwks_uri": "/keys"}
        known = {"issuer": app.issuer, "id_token_signing_alg_values_supported": ["ES256"]}
        return known | {name: app.issuer + path for name, path in ends.items()}

    @app.get("/keys")
    def keys():
        return KeySet([KEY]).as_dict(private=False)

    @app.post("/token")
    def token():
        assert request.authorization.password == "secret" and request.form["code_verifier"]
        return {"access_token": "a", "token_type": "Bearer", "id_token": app.id_token}

    threading.Thread(target=server.serve_forever).start()
    yield app
    server.shutdown()


@pytest.mark.parametrize(
    ("change", "key", "status"),
    [
        ({}, KEY, 200),
        ({}, OTHER_KEY, 403),
        ({"nonce": "another"}, KEY, 403),
        ({"aud": "another"}, KEY, 403),
        ({"iss": "https://example.edu"}, KEY, 403),
        ({"exp": 1}, KEY, 403),
        ({"email_verified": False}, KEY, 403),
        ({"email": "Ann Lee"}, KEY, 403),
    ],
)
def test_only_a_sound_token_signs_in(term, provider, change, key, status):
    settings = f"oauth: {{issuer: '{provider.issuer}', client_id: triage, secret_file: secret}}"
    write(term, {"site.yaml": settings, "secret": "secret\n"})
    client = create_site_app(Site(term, 2)).test_client()
    asked = dict(parse_qsl(urlsplit(client.get("/oauth/start").location).query))
    now = int(time.time())
    claims = {"iss": provider.issuer, "aud": "triage", "sub": "1", "iat": now, "exp": now + 600}
    claims |= {"nonce": asked["nonce"], "email": "Ann@Example.edu"}
    provider.id_token = jwt.encode({"alg": "ES256"}, claims | change, key)

    page = client.get(f"/oauth/callback?code=c&state={asked['state']}", follow_redirects=True)

    assert page.status_code == status
    assert client.get("/").status_code == (200 if status == 200 else 401)
