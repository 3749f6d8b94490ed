definitions:
  function_declaration: {kind: function, type: return_type}
  generator_function_declaration: {kind: function}
  method_definition: {kind: function, type: return_type, is_property: true}
  class_declaration: {kind: class, bases: ":class_heritage/*"}
  variable_declarator: {kind: variable, type: type, value: value}
  assignment_expression: {kind: variable, only_with: exports., value: right, is_property: true}
  pair: {kind: variable, only_if: nothing, is_property: true}
  field_definition: {kind: variable, value: value}
decorations: [export_statement, lexical_declaration, variable_declaration]
function_values: [arrow_function, function_expression, generator_function]
local_places: [arrow_function, function_expression, generator_function, statement_block, for_statement, arguments,
               formal_parameters]
constructors: [constructor]
strings: [string, template_string, regex]
blocks: [program, statement_block, class_body, switch_case, switch_default]
imports: [import_statement, export_statement, variable_declarator, assignment_expression]

scopes: [function_declaration, generator_function_declaration, method_definition, arrow_function, function_expression,
         generator_function, class, class_body, statement_block, for_statement, for_in_statement, catch_clause]
hoists: true
bindings:
  formal_parameters: {name: "*"}
  arrow_function: {name: parameter}
  variable_declarator: {name: name, type: type, value: value}
  for_in_statement: {name: left, each: right}
  catch_clause: {name: parameter}
patterns: {object_pattern: "*", array_pattern: "*", rest_pattern: "0", pair_pattern: value, assignment_pattern: left,
           object_assignment_pattern: left}
assignments: {assignment_expression: left, augmented_assignment_expression: left, update_expression: argument}

names: [identifier, shorthand_property_identifier, shorthand_property_identifier_pattern, this, super]
own: [this]
base: [super]
rebinds_own: [function_expression, function_declaration, generator_function, class]
members:
  member_expression: {of: object, name: property}
calls: {call_expression: function}
creations: {new_expression: constructor}
labels: {jsx_closing_element: name}
indexes: {subscript_expression: object}
same_as: {await_expression: "0", parenthesized_expression: "0"}
nothing: ["null", undefined]
doc_types: true
modules: javascript
