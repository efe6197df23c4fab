"""Which AI profile answers, and how much history it is sent."""

from __future__ import annotations

from collections.abc import Sequence

from selectai_tui.core.errors import ProfileProblem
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


def check_profiles(profiles: Sequence[Profile], named: str | None = None) -> None:
    """Raise unless the named profile can answer or, with no name, some profile can."""
    if not profiles:
        raise ProfileProblem(
            "This user has no AI profile.", f"{WHAT_A_PROFILE_IS} Create one:", CREATE_PROFILE
        )
    found = find_profile(profiles, named)
    if named and not found:
        names = ", ".join(profile.name for profile in profiles)
        raise ProfileProblem(f"There is no AI profile called {named}.", f"Use one of: {names}.")
    if not any(profile.enabled for profile in ([found] if found else profiles)):
        name = (found or profiles[0]).name
        raise ProfileProblem(
            f"The AI profile {name} is disabled.", f"Enable it: EXEC DBMS_CLOUD_AI.ENABLE_PROFILE('{name}')"
        )


def default_profile(
    profiles: Sequence[Profile], *preferred: str | None, named: str | None = None
) -> Profile | None:
    """The named one, else the first preferred that is enabled, else the only enabled one. None means: ask."""
    enabled = [profile for profile in profiles if profile.enabled]
    if named:  # Never swapped for another provider's.
        return find_profile(enabled, named)
    for name in preferred:
        if profile := find_profile(enabled, name):
            return profile
    return enabled[0] if len(enabled) == 1 else None


def context_length(conversation_length: int | None, profile: Profile | None) -> int:
    """How many of the latest turns the model is sent."""
    lengths = conversation_length, profile.conversation_length if profile else None
    return next((length for length in lengths if length is not None), DEFAULT_LENGTH)
