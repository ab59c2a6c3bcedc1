from console.deferred import deferred

_CHANNEL, _SEAT = "system/channels/<str:channel_id>", "system/seats/<str:seat_id>"
urlpatterns = [
    deferred("system", "system.overview.show", "system"),
    deferred("system/channels", "system.channels.listing", "channels"),
    deferred("system/roles", "system.channels.choose_roles", "roles"),
    deferred(f"{_CHANNEL}/test", "system.channels.test", "test-channel"),
    deferred(f"{_CHANNEL}/exam", "system.channels.examine", "examine-channel"),
    deferred(f"{_CHANNEL}/disable", "system.channels.disable", "disable-channel"),
    deferred(f"{_CHANNEL}/retire", "system.channels.retire", "retire-channel"),
    deferred("system/seats", "system.seats.listing", "seats"),
    deferred("system/seats/new", "system.seat_form.add", "add-seat"),
    deferred(_SEAT, "system.seats.show", "seat"),
    deferred(f"{_SEAT}/sign-in", "system.seats.sign_in", "seat-sign-in"),
    deferred(f"{_SEAT}/import", "system.seats.import_state", "import-sign-in"),
    deferred(f"{_SEAT}/test", "system.seats.test", "test-seat"),
    deferred(f"{_SEAT}/screenshot", "system.seats.screenshot", "seat-screenshot"),
    deferred(f"{_SEAT}/reset", "system.seats.reset", "reset-seat"),
    deferred(f"{_SEAT}/remove", "system.seats.remove", "remove-seat"),
    deferred("system/declarations", "system.declarations.listing", "declarations"),
    deferred(f"{_CHANNEL}/declare", "system.declarations.review", "declare"),
    deferred("system/tokens", "system.tokens.listing", "tokens"),
    deferred("system/tokens/new", "system.tokens.create", "create-token"),
    deferred("system/tokens/<str:token_id>/revoke", "system.tokens.revoke", "revoke-token"),
    deferred("system/limits", "system.limits.show", "limits"),
    deferred("system/limits/budgets", "system.limits.set_budgets", "budgets"),
    deferred("system/switches/<str:name>", "system.limits.flip", "switch"),
]
