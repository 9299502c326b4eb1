# Runs the git-fence of this checkout: activate .venv, then run `pre-commit install`.
default_install_hook_types: [pre-commit, pre-merge-commit, pre-push]
repos:
  - repo: local
    hooks:
      - id: fence
        name: git-fence
        entry: git-fence hook fence
        language: system
        stages: [pre-commit, pre-merge-commit]
        always_run: true
        pass_filenames: false
        verbose: true
      - id: fence-push
        name: git-fence (push)
        entry: git-fence hook fence-push
        language: system
        stages: [pre-push]
        always_run: true
        pass_filenames: false
        verbose: true
