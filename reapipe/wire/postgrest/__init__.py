"""PostgREST, which is also what Supabase's data API speaks."""
