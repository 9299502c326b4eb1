"""Where a change or a contract comes from: git, trees, patches and files."""
