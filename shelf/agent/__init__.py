"""A small agent host that reads the same files as a real one. Read `loop` first, then `calls`, then `host`.

A run        host, loop, calls, session, context, consent, permissions, trace, project
Tools        tools, builtin_tools, grep, servers, deferred, tool_search
Skills       skills, skill, skill_tool, arguments; skillcheck, skillbody and skilldraft validate them
Hooks        hooks, hook_output, matchers
Subagents    subagents
Reading      frontmatter, yamltext, json_file, hook_config, server_config, subagent_files
Models       model, live, steps, recordings, downloads
Measuring    tokens, cost, routing
Installing   install, plan, json_insert
"""
