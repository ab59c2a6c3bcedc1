"""Adding, changing, testing and retiring channels. Adding and testing call the model: run them
outside write()."""

from typing import Any

from django.utils import timezone

from core import audit
from core.db import write
from core.phrases import phrase
from core.problems import Conflict, Refused
from gateway import choices, validation
from gateway.choices import (
    boss_channel,
    channels_in_use,
    choose_channel,
    chosen_ids,
    cli_channel,
    default_channel,
    find_channel,
    reviewer_channel,
    worker_channel,
)
from gateway.listings import list_models, served_traits
from gateway.models import Call, Channel
from gateway.presets import PRESETS, maker_of, preset_at
from gateway.protocols import protocol_named
from gateway.smoke import smoke

__all__ = [
    "add_channel",
    "boss_channel",
    "channels_in_use",
    "choose_channel",
    "chosen_ids",
    "cli_channel",
    "default_channel",
    "describe_channel",
    "disable_channel",
    "find_channel",
    "list_models",
    "record_exam",
    "retest_channel",
    "retire_channel",
    "reviewer_channel",
    "update_channel",
    "worker_channel",
]

# A channel with any of these changed is another model, whose traits and exam are unknown.
_IDENTITY = ("protocol", "base_url", "model")
_LEARNED = ("json_mode", "effort", "quirks", "images", "output_cap", "window_known")


def add_channel(
    name: str,
    protocol: str = "",
    *,
    actor: str,
    preset: str = "",
    api_key: str = "",
    images: bool = False,
    **settings: Any,
) -> Channel:
    """Test a channel, and save it only if it answers. `settings` are validation.SETTABLE; one
    that is None or empty is left to the preset, the server or the default."""
    given = _given(preset, {"name": name, "protocol": protocol, **settings})
    channel = Channel(images=images, sealed_key=validation.sealed(api_key))
    for field, value in protocol_named(given.get("protocol", "")).defaults.items():
        setattr(channel, field, value)
    validation.assign(channel, given)
    validation.validate(channel)
    vendor, family = maker_of(channel.model, channel.base_url)
    channel.vendor, channel.family = channel.vendor or vendor, channel.family or family
    _test(channel, keep=set(given))
    with write():
        validation.validate(channel)
        channel.save(force_insert=True)
        Call.objects.filter(subject=channel.id, channel=None).update(channel=channel)
        _log("added", channel, actor, protocol=channel.protocol, model=channel.model)
        for role in ("default", channel.protocol):
            if role in choices.ROLES and not choices.ROLES[role].get():
                choose_channel(role, channel, actor=actor)
    return channel


@write()
def update_channel(
    channel: Channel, *, actor: str, api_key: str | None = None, **settings: Any
) -> Channel:
    """A new protocol, URL, model or key disables the channel until it is tested again."""
    before, channel = _in_use(channel), _in_use(channel)
    validation.assign(channel, settings)
    if api_key is not None:
        channel.sealed_key = validation.sealed(api_key)
    validation.validate(channel)
    changed = [name for name in settings if getattr(channel, name) != getattr(before, name)]
    if set(changed) & set(_IDENTITY):
        channel.exam, channel.exam_passed, channel.images = {}, False, False
        # A label that came from the old model's name must not describe the new one.
        guessed = maker_of(before.model, before.base_url)
        if (channel.vendor, channel.family) == guessed:
            channel.vendor, channel.family = maker_of(channel.model, channel.base_url)
    if _tested_as(channel) != _tested_as(before):
        channel.enabled, channel.tested_at = False, None
    channel.save()
    _log("updated", channel, actor, changed=changed + ["key"] * (api_key is not None))
    return channel


def retest_channel(channel: Channel, *, actor: str, images: bool | None = None) -> Channel:
    """Smoke it again, and enable it. A failed test raises, and changes nothing."""
    tested = _in_use(channel)
    tested.images = tested.images if images is None else images
    # What the server says of its limits replaces what was stored only after a change of model.
    learned = _test(tested, keep=set(validation.SETTABLE) if tested.tested_at else set())
    with write():
        channel = _in_use(channel)
        if _tested_as(channel) != _tested_as(tested):
            reason = phrase("The channel was changed during its test. Test it again.")
            raise Conflict("stale", reason)
        for name in (*_LEARNED, *learned, "enabled", "tested_at"):
            setattr(channel, name, getattr(tested, name))
        channel.limited_since = channel.limited_until = None
        channel.save()
        _log("tested", channel, actor)
    return channel


@write()
def disable_channel(channel: Channel, *, actor: str) -> None:
    Channel.objects.filter(id=_in_use(channel).id).update(enabled=False)
    _log("disabled", channel, actor)


@write()
def retire_channel(channel: Channel, *, actor: str) -> None:
    """The row stays for the history that names it. Its key is erased and its name is freed."""
    row = Channel.objects.filter(id=_in_use(channel).id)
    row.update(enabled=False, retired_at=timezone.now(), sealed_key="")
    for role, channel_id in chosen_ids().items():
        if channel_id == channel.id:
            choose_channel(role, None, actor=actor)
    _log("retired", channel, actor)


@write()
def record_exam(channel: Channel, result: dict[str, Any], passed: bool, *, actor: str) -> None:
    """`channel` is as it was when the exam began: a model changed since then gets no credit."""
    examined = {name: getattr(channel, name) for name in _IDENTITY}
    if Channel.objects.filter(id=channel.id, **examined).update(exam=result, exam_passed=passed):
        channel.exam, channel.exam_passed = result, passed
        _log("examined", channel, actor, passed=passed)


def describe_channel(channel: Channel, chosen: dict[str, str] | None = None) -> dict[str, Any]:
    """What may be shown of a channel. Give `chosen_ids()` when describing several."""
    chosen = chosen_ids() if chosen is None else chosen
    shown = ("id", "status", *validation.SETTABLE, *_LEARNED, "reviews_trusted", "exam")
    return {
        **{name: getattr(channel, name) for name in shown if name != "config"},
        "exam_passed": channel.exam_passed,
        "has_key": bool(channel.sealed_key),
        "tested_at": channel.tested_at,
        "roles": [role for role, channel_id in chosen.items() if channel_id == channel.id],
    }


def _given(preset: str, settings: dict[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in settings.items() if value not in (None, "")}
    if not preset:
        return given
    if preset not in PRESETS:
        raise Refused("bad_preset", phrase("Choose a preset from: %(all)s.", all=list(PRESETS)))
    return {"protocol": PRESETS[preset].protocol, "base_url": PRESETS[preset].base_url, **given}


def _test(channel: Channel, keep: set[str]) -> list[str]:
    """Gives the names of the settings that were taken from the server."""
    smoke(channel)
    served = {name: value for name, value in served_traits(channel).items() if name not in keep}
    validation.assign(channel, served)
    # Every model that these vendors now serve has at least the default window.
    channel.window_known |= bool((preset := preset_at(channel.base_url)) and preset.vendor)
    channel.enabled, channel.tested_at = True, timezone.now()
    return list(served)


def _tested_as(channel: Channel) -> list[str]:
    return [getattr(channel, name) for name in (*_IDENTITY, "sealed_key")]


def _in_use(channel: Channel) -> Channel:
    return Channel.find(channel.id, retired_at=None)


def _log(event: str, channel: Channel, actor: str, **data: Any) -> None:
    audit.record(f"channel.{event}", channel.id, actor=actor, name=channel.name, **data)
