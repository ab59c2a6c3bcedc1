import pytest
from django.core import serializers
from django.utils import timezone

from core import tokens, vault
from core.idempotency import Once
from core.models import Event, LoginLink, Reply, Token
from core.phrases import phrase
from core.problems import Conflict, Problem, Refused

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_token_works_until_it_is_revoked_and_is_stored_nowhere():
    token, secret = tokens.create_token("agent", ["deliver"], actor="owner")
    assert tokens.authenticate_token(secret) == token
    assert [token.allows(scope) for scope in ("read", "deliver", "owner")] == [True, True, False]
    assert secret not in serializers.serialize("json", [*Token.objects.all(), *Event.objects.all()])
    tokens.revoke_token("agent", actor="owner")
    assert tokens.authenticate_token(secret) is None


@pytest.mark.parametrize("name", ["", " ", "a\nb", "a\0", "\udcff", "x" * 81])
def test_an_unusable_token_name_is_refused(name):
    with pytest.raises(Refused):
        tokens.create_token(name, ["read"], actor="owner")
    with pytest.raises(Refused):
        tokens.revoke_token(name, actor="owner")


def test_a_sign_in_link_admits_one_visitor_and_expires(at_once):
    secret = tokens.create_login_secret()
    assert sum(at_once(lambda _: tokens.redeem_login_secret(secret))) == 1
    late = tokens.create_login_secret()
    LoginLink.objects.update(expires_at=timezone.now())
    assert not tokens.redeem_login_secret(late)


def test_a_request_that_is_sent_many_times_at_once_acts_once(at_once):
    answers = at_once(lambda number: Once("me", "key", "body").run(lambda: (201, number)))
    assert len(set(answers)) == 1
    assert Once("you", "key", "body").replay() is None
    with pytest.raises(Conflict):
        Once("me", "key", "another body").replay()


def test_a_refused_request_does_not_use_up_its_key():
    def refuse():
        raise Refused("no", phrase("No."))

    with pytest.raises(Refused):
        Once("me", "key", "body").run(refuse)
    assert not Reply.objects.exists()


def test_a_sealed_key_opens_only_with_its_key_file(settings, tmp_path):
    sealed = vault.seal("密钥-123")
    assert vault.unseal(sealed) == "密钥-123"
    assert settings.BOSS_KEY_FILE.stat().st_mode & 0o077 == 0
    settings.BOSS_KEY_FILE = tmp_path / "absent.key"
    with pytest.raises(Problem, match="another key file"):
        vault.unseal(sealed)
    # A new key here would split the installation in two, and hide that the real one is missing.
    assert not settings.BOSS_KEY_FILE.exists()
