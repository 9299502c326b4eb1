# always_run: a commit that only deletes has no files to pass.
# verbose: pre-commit hides a passing hook's output, and with it every reminder.
- id: fence
  name: git-fence
  description: Keep the staged change inside every fence of the contract.
  entry: git-fence hook fence
  language: python
  stages: [pre-commit, pre-merge-commit, manual]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: "3.2.0"
- id: fence-push
  name: git-fence (push)
  description: Judge a push, and look for forbidden paths in each of its commits.
  entry: git-fence hook fence-push
  language: python
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: "3.2.0"
- id: max-files
  name: max files
  description: Limit how many files change.
  entry: git-fence hook max-files
  language: python
  stages: [pre-commit, pre-merge-commit, manual]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: "3.2.0"
- id: max-diff-lines
  name: max diff lines
  description: Limit added plus deleted lines.
  entry: git-fence hook max-diff-lines
  language: python
  stages: [pre-commit, pre-merge-commit, manual]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: "3.2.0"
- id: forbidden-globs
  name: forbidden paths
  description: Block any change to a forbidden path.
  entry: git-fence hook forbidden-globs
  language: python
  stages: [pre-commit, pre-merge-commit, manual]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: "3.2.0"
- id: required-test-globs
  name: test included
  description: Require an added or edited test.
  entry: git-fence hook required-test-globs
  language: python
  stages: [pre-commit, pre-merge-commit, manual]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: "3.2.0"
- id: prompt-notes
  name: prompt edits are declared
  description: Require an entry in the notes file for an edit to the prompt.
  entry: git-fence hook prompt-notes
  language: python
  stages: [pre-commit, pre-merge-commit, manual]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: "3.2.0"
