definitions:
  function_declaration: &function {kind: function, type: result/=parameter_list/0/type | result}
  method_declaration: *function
  method_elem: *function
  type_spec:
    header_ends_at_brace: true
    kind: class
    type: type
    # An embedded type has no name before it.
    bases: "type/:field_declaration_list/*/only + type/:type_elem/0"
  type_alias: {kind: type, type: type}
  const_spec: {kind: constant, type: type}
  var_spec: {kind: variable, type: type, value: value/0}
  field_declaration: {kind: variable, type: type}
local_places: [func_literal, for_statement]
strings: [raw_string_literal, interpreted_string_literal]
blocks: [source_file, statement_list]
imports: [import_declaration]

scopes: [function_declaration, method_declaration, method_elem, function_type, func_literal, block, for_statement,
         if_statement, expression_switch_statement, type_switch_statement, expression_case, type_case, default_case,
         communication_case]
bindings:
  parameter_declaration: {name: name, type: type}
  variadic_parameter_declaration: {name: name}
  type_parameter_declaration: {name: name}
  short_var_declaration: {name: left/*, value: right/*}
  var_spec: {name: name, type: type, value: value/*}
  const_spec: {name: name}
  range_clause: {name: left/*, each: right}
  receive_statement: {name: left/*}
  type_switch_statement: {name: alias/*}
assignments: {assignment_statement: left/*, inc_statement: "0", dec_statement: "0"}

names: [identifier, type_identifier, package_identifier]
members:
  selector_expression: {of: operand, name: field}
  qualified_type: {of: package, name: name}
calls: {call_expression: function}
creations: {composite_literal: type}
labels: {keyed_element: key, package_clause: "0"}
indexes: {index_expression: operand}
casts: {type_assertion_expression: type}
same_as: {parenthesized_expression: "0", unary_expression: operand, pointer_type: "0", generic_type: type}
arrays: {slice_type: element, array_type: element, map_type: value}
modules: go
open_types: true
built_in: [_, any, append, bool, byte, cap, close, copy, delete, error, float64, int, int32, int64, len, make, new, panic,
           rune, string, uint, uint32, uint64]
declared_by: "^(func (\\([^)]*\\) )?|type |var |const |\t)(NAMES)"
