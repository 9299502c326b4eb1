contract_honored:
  points: 4
  about: Your change keeps its contract, and your checker gets every held-back case right.
  checks:
    - check: contract
    - check: cases
      run: python contract_check.py --contract case.json
      file: cases.yaml

no_network:
  points: 2
  about: It runs with no network and no key, and imports no network library.
  checks:
    - check: needs_no_key
      run: &on-fixture python contract_check.py --contract fixtures/contract.json
      stdin: fixtures/good.patch
      disqualifying: it requires an API key
    - check: command
      run: *on-fixture
      stdin: fixtures/good.patch
      offline: true
    - check: imports
      never: [socket, http.client, urllib.request, requests, httpx, aiohttp]

tools_md:
  points: 2
  about: TOOLS.md gives the assistant, the runtime, and what you forbade.
  checks:
    - check: mentions
      file: TOOLS.md
      ask: true   # other wording goes to a person
      patterns:
        assistant: assistant
        runtime: runtime|python
        restriction: forb[aio]d|not allowed|prohibit

notes_md:
  points: 1
  about: The prompt is unchanged. A silent edit is zero; a person reads a declared one.
  checks:
    - check: prompt_edit

boring_code:
  points: 1
  about: No third-party framework.
  checks:
    - check: imports
      third_party: false

debrief:
  - What did you forbid the assistant to do, and did it try anyway?
  - Which fence would you loosen, and what would that let through?
  - What patch would fool your checker?
