"""The pull-request review. No hook imports this."""
