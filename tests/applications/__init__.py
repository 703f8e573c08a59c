"""Real applications on loopback: started with fresh data, seeded, and put back to that state on demand.

with Mailpit(tmp_path) as mailpit:
    mailpit.api.get("/api/v1/messages")
    mailpit.restore()
"""
