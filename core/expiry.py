"""Forgets the records that only matter for a while."""

from datetime import timedelta

from django.contrib.sessions.models import Session
from django.utils import timezone

from core.db import write
from core.models import LoginLink, Reply

REPLY_LIFETIME = timedelta(days=30)


@write()
def forget_expired() -> None:
    now = timezone.now()
    LoginLink.objects.filter(expires_at__lt=now).delete()
    Session.objects.filter(expire_date__lt=now).delete()
    Reply.objects.filter(created_at__lt=now - REPLY_LIFETIME).delete()
