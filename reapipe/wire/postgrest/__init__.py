"""PostgREST, which is also what Supabase's data API speaks."""

from reapipe.wire.postgrest.convention import PostgREST

__all__ = ["PostgREST"]
