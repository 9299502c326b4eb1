"""Packets, the sandbox, the audit and scoring. No hook imports this."""
