definitions:
  function_definition: {kind: function}
  variable_assignment: {kind: variable}
local_places: [command, for_statement]
strings: [string, raw_string, heredoc_body, regex]
blocks: [program, compound_statement, do_group, if_statement, else_clause, elif_clause, case_item]
imports: [command]

scopes: [function_definition]
bindings:
  declaration_command: {name: ":variable_assignment/name + :variable_name"}
  for_statement: {name: variable}
assignments: {variable_assignment: name}

names: [variable_name, command_name]
calls_skip_variables: true
calls: {command: name}
modules: shell
