"""Which AI profile answers, and how much history it is sent."""

from __future__ import annotations

from collections.abc import Sequence

from selectai_tui.core.records import DEFAULT_LENGTH, Profile

WHAT_A_PROFILE_IS = "An AI profile tells the database which provider, model and tables Select AI uses."
CREATE_PROFILE = """\
BEGIN
  DBMS_CLOUD_AI.CREATE_PROFILE(
    profile_name => 'GENAI',
    attributes => '{"provider": "oci",
      "credential_name": "MY_CREDENTIAL"}');
END;"""


def find_profile(profiles: Sequence[Profile], name: str | None) -> Profile | None:
    return next((p for p in profiles if name and p.name.upper() == name.upper()), None)


def default_profile(profiles: Sequence[Profile], *preferred: str | None) -> Profile | None:
    """The first preferred name that is still enabled, else the only enabled one. None means: ask."""
    enabled = [profile for profile in profiles if profile.enabled]
    for name in preferred:
        if profile := find_profile(enabled, name):
            return profile
    return enabled[0] if len(enabled) == 1 else None


def context_length(conversation_length: int | None, profile: Profile | None) -> int:
    """How many of the latest turns the model is sent."""
    lengths = conversation_length, profile.conversation_length if profile else None
    return next((length for length in lengths if length is not None), DEFAULT_LENGTH)
