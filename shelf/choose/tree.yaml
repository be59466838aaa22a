# The decision tree. The widget, the diagram, `choose()` and the tests all read this file.
#
# The first question is the root. An answer's key is yes or no, with a suffix where there are several
# of a kind. `next` names a question or an outcome. Text in `backticks` is shown as code.

questions:
  every_time:
    short: Every single time?
    ask: Must it happen every time, whatever the model decides?
    help: A model usually follows instructions. Ask yourself whether one miss in fifty would be acceptable.
    answers:
      yes:
        label: Yes, with no exceptions
        example: Format each file after an edit. Block any delete. Run the tests before finishing.
        because: It must happen every time, so it cannot be left to the model.
        next: hook
      no:
        label: No, the model may judge
        example: Look up an order. Write release notes our way. Explain an error.
        because: The model may decide when it is needed.
        next: messy

  messy:
    short: A messy side job?
    ask: Is it a side job with a lot to read, of which you want only the conclusion?
    help: Whatever the agent reads stays in the conversation, and is sent to the model again on every turn.
    answers:
      yes:
        label: Yes, just the conclusion
        example: Search 400 files for one pattern. Boil a long test log down to its failures.
        because: It reads far more than you need to keep.
        next: subagent
      no:
        label: No, it is the main work
        example: Add an endpoint. Draft a report. Fetch one record.
        because: The work belongs in the main conversation.
        next: access

  access:
    short: Needs access?
    ask: Does it need access to something that no explanation could give the agent?
    help: Imagine a capable new colleague at the agent's keyboard. Would they need a login, or only a briefing?
    answers:
      yes:
        label: Yes, it needs a way in
        example: A database, a ticket system, a browser, live data. Code that it has no shell to run.
        because: The agent lacks access, and instructions cannot supply that.
        next: command_line
      no:
        label: No, only know-how
        example: Our report format. A library of runbooks. How to read the output of a command that it can run.
        because: The agent could already do it, if it knew how.
        next: once

  command_line:
    short: Would a CLI do?
    ask: Would a command-line tool (a CLI) be enough?
    help: An agent with a shell can run any program that you can, with your logins. Pick the first answer that is true.
    answers:
      no-secret:
        label: No, keys must stay apart
        example: The agent must not hold the password, or cannot reach that network.
        because: The keys or the network must stay behind a separate program.
        next: guidance
      no-session:
        label: No, it must stay open
        example: A browser session. A streaming feed. An open transaction.
        because: The connection must stay open from one call to the next.
        next: guidance
      no-shared:
        label: No, several apps need it
        example: An editor, a chat app and a build job all want the same tool.
        because: Several hosts need it, and one server is less to maintain than a copy in each.
        next: guidance
      no:
        label: No, there is none to run
        example: None exists, or the assistant is hosted and nothing can be installed.
        because: There is no command-line tool for the agent to run.
        next: guidance
      yes:
        label: Yes, and it is signed in
        example: "`gh`, `kubectl` or your own tool is wherever the agent runs."
        because: A signed-in command-line tool already gives the access.
        next: cli-skill

  guidance:
    short: Guidance too?
    ask: Once it has the tools, does the agent also need telling when or how to use them?
    help: A server says what can be done. It does not know how your team likes it done.
    answers:
      yes:
        label: Yes, we have a procedure
        example: Check for a duplicate before filing a ticket. Triage a stale backup in this order.
        because: There is a procedure to follow on top of the connection.
        next: server-skill
      yes-vague:
        label: Yes, its names are vague
        example: Somebody else's server, with tools called `query` and `get`, which the model ignores.
        because: You cannot change the server's vague names, so something else must say what it is for.
        next: server-skill
      no-mine:
        label: No, I can reword it
        example: The tools get overlooked, but the server is yours to edit.
        because: The server is yours, so mend its names, descriptions and `instructions` first.
        next: server
      no:
        label: No, the tools are clear
        example: Look up an order. Fetch the current documentation of a library.
        because: The tools' own descriptions say enough.
        next: server

  once:
    short: Just this once?
    ask: Is this a task that you will do just once?
    help: Every extension has to be kept up to date. The time to write one is when you catch yourself retyping.
    answers:
      yes:
        label: Yes, just once
        example: Rename this function. Summarise this document.
        because: It will not come up again.
        next: prompt
      no:
        label: No, again and again
        example: Every release. Every new endpoint. Every Friday.
        because: It will come up again, so it is worth writing down.
        next: short_fact

  short_fact:
    short: A standing fact?
    ask: Is it a line or two that holds for nearly every task in the project?
    help: Text that is always loaded cannot be overlooked, but you pay for it even when it is beside the point.
    answers:
      yes:
        label: Yes, a standing fact
        example: The tests run with `make test`. Prices are stored in pence.
        because: It is short, and nearly every task needs it.
        next: memory
      no:
        label: No, for one kind of task
        example: The nine steps of a release. Forty pages of billing rules.
        because: Only some tasks need it, so it should load only for those.
        next: script

  script:
    short: A step for code?
    ask: Is there a step that a small program would do better than a model?
    help: Models judge well and count badly. A script is run through the agent's shell, so the agent needs one.
    answers:
      yes:
        label: Yes, it must be exact
        example: Find the age of the newest backup. Add up a column. Validate a file.
        because: One step is exact and mechanical, and the agent has a shell to run it in.
        next: skill-script
      no:
        label: No, words are enough
        example: A review checklist. A house style. A runbook.
        because: Instructions alone will do.
        next: skill

outcomes:
  hook:
    title: Hook
    what: A command that the host runs by itself at a fixed moment, such as just before a tool call.
    runner_up: memory
    why_not: A rule in `CLAUDE.md` is a request. The model reads it and usually complies; a hook does not ask.
    cost: None while it is silent. Only what it says to the model, such as its reason for blocking, takes up context.
    risk: A broken guard lets calls through. In Claude Code, exit code 2 blocks; a crash with code 1, or a timeout, does not. For a plain ban on a tool or a file, a `deny` rule in the settings is simpler.
    make_it_yours: It guards Write and Edit, and blocks files that end in `.locked`. Put your rule in `objection`, and your event and tools in the settings.
    lesson: 08-hooks
    example_file: .claude/settings.json
    example: |
      {"hooks": {"PreToolUse": [{
        "matcher": "mcp__shelf__remove_book",
        "hooks": [{"type": "command", "command": "echo Not allowed >&2; exit 2"}]
      }]}}

  subagent:
    title: Subagent
    what: A second conversation that is handed one job, does it out of sight, and sends back a summary.
    runner_up: skill
    why_not: An ordinary skill works in the main conversation, so everything that it reads would stay there.
    cost: Its description always, and its summary after each use. Its reading is still paid for, in a context of its own.
    risk: It has not seen your conversation, so it knows only what it is told, and its summary may drop what mattered.
    make_it_yours: It can only read. Say in its prompt where to look and what to send back.
    lesson: 09-subagents
    example_file: .claude/agents/log-reader.md
    example: |
      ---
      name: log-reader
      description: Reads a long test log. Use when a test run fails.
      tools: Read
      ---
      Report each failing test and its likely cause, in ten lines at most.

  cli-skill:
    title: CLI plus a thin skill
    what: A command-line tool that you already have, and a short skill that tells the agent about it.
    runner_up: server
    why_not: A server would be one more program to run, to give the agent access that it already has.
    cost: The skill's description always. After that, its short body and whatever the commands print.
    risk: The agent can do all that the tool's login can, and a hosted assistant cannot use it at all.
    make_it_yours: It takes its name to be the command. Correct that if need be, and add the two or three commands that you use most.
    lesson: 04-write-a-skill
    example_file: .claude/skills/pull-requests/SKILL.md
    example: |
      ---
      name: pull-requests
      description: Lists pull requests. Use when asked what awaits review.
      ---
      Run `gh pr list`. For anything else, read `gh pr --help` first.

  server-skill:
    title: MCP server plus skill
    what: A server for the connection, and a skill that names its tools and adds your procedure.
    runner_up: server
    why_not: With the server alone, the model has to guess when the tools apply and what your team does with the results.
    cost: The server's cost, plus one skill description. Loading the skill takes one more turn.
    risk: If the skill has its own script for the same job, the two compete, and which one runs depends on the model.
    make_it_yours: Replace the example records with your system, and the skill's steps with your procedure. `.mcp.json` names this machine's Python.
    lesson: 07-the-agent-loop
    example_file: .claude/skills/add-a-book/SKILL.md
    example: |
      ---
      name: add-a-book
      description: Adds a book. Use when the user wants to read something.
      ---
      Search with `mcp__shelf__list_books`.
      Only if it is not there, call `mcp__shelf__add_book`.

  server:
    title: MCP server
    what: A separate program that holds the connection, and offers it to any host as tools.
    runner_up: cli-skill
    why_not: A CLI must be installed beside the agent, starts afresh on each call, and shares its login with the agent.
    cost: Every tool's name, description and schema, on every turn. Some hosts start with little more than the names (lesson 10).
    risk: It can do whatever its credentials allow, and what it returns goes straight to the model. Give it the narrowest login.
    make_it_yours: Replace the example records with your system, and rename the tools to say what they do. `.mcp.json` names this machine's Python.
    lesson: 03-two-eras-and-the-sdk
    example_file: .mcp.json
    example: |
      {"mcpServers": {"shelf": {"command": "shelf", "args": ["serve"]}}}

  prompt:
    title: Plain prompt
    what: No extension at all. Say clearly what you want.
    runner_up: skill
    why_not: A skill would take longer to write than the request, and its description would load in every later session.
    cost: The words that you type, in this conversation only.
    risk: It is gone afterwards. If you type it a third time, make it a skill.
    make_it_yours: Say what you want, where, and how to tell that it is done.
    lesson: 06-skill-mcp-subagent-or-hook
    example_file: Type it in
    example: |
      Rename `qty` to `quantity` in orders.py and its tests.
      Change nothing else, then run the tests.

  memory:
    title: Project memory
    what: A file, `CLAUDE.md` or `AGENTS.md` depending on the host, that is loaded at the start of every session.
    runner_up: skill
    why_not: A skill loads only when the model picks it, and nothing would prompt it to go looking for a standing fact.
    cost: The whole file, on every turn of every session, needed or not.
    risk: It grows, until the lines that matter are lost among the rest. Move procedures out into skills.
    make_it_yours: Keep it to a line or two. For a host that reads `AGENTS.md`, put the same lines there.
    lesson: 10-context-cost
    example_file: CLAUDE.md
    example: |
      - Run the tests with `make test`.
      - Prices are stored in pence.

  skill-script:
    title: Skill with a script
    what: A folder of instructions, with a small program for the step that has to be exact.
    runner_up: server
    why_not: A server could give the same output, but you would be running a process to offer what the shell already can.
    cost: The description always, and the body once it is used. Of the script, only what it prints.
    risk: The script runs with all of the agent's permissions. Read any that you did not write.
    make_it_yours: The script counts lines and words. Put your own step in `measure`, and tell the skill how to read the output.
    lesson: 04-write-a-skill
    example_file: .claude/skills/check-backups/SKILL.md
    example: |
      ---
      name: check-backups
      description: Checks backups. Use when asked if last night's one ran.
      ---
      Run `python scripts/check.py FOLDER`. Exit code 0 is fresh, 1 stale.

  skill:
    title: Skill
    what: A folder of instructions that the model loads when a task calls for them.
    runner_up: memory
    why_not: In `CLAUDE.md` the whole text would be loaded for every task, including all those that do not need it.
    cost: The name and description always, which is tens of tokens. The body once it is used, and other files when they are read.
    risk: With a vague description it is never picked, and nothing tells you so.
    make_it_yours: Replace the four general steps with your own, naming real files and commands.
    lesson: 04-write-a-skill
    example_file: .claude/skills/release-notes/SKILL.md
    example: |
      ---
      name: release-notes
      description: Writes release notes. Use when asked what has changed.
      ---
      Group the changes under Added, Changed and Fixed.
      Put anything that breaks old code first.

# Advice for a need whose parts end at `one` of these outcomes, and also at an `other`.
together:
  - one: [server, server-skill]
    other: [skill]
    advice: If the skill's procedure uses the server, have it name the server's tools. That pair is an MCP server plus skill.
  - one: [server, server-skill]
    other: [skill-script, cli-skill]
    advice: Do not let the skill's commands do the same job as the server's tools, or the model will pick between them for you.
  - one: [server, server-skill]
    other: [hook]
    advice: A hook sees a server's tool as `mcp__<server>__<tool>`. It guards only the calls that it matches, so limit the server's login too.
  - one: [skill, skill-script, cli-skill, server-skill, memory]
    other: [hook]
    advice: Mention the hook's rule in your instructions as well. They save the model a wasted try, and the hook makes sure.
  - one: [server, server-skill]
    other: [subagent]
    advice: If the subagent needs the server, list just those tools under `tools` in its file.
