definitions:
  function_definition: {kind: function, type: return_type}
  method_declaration: {kind: function, type: return_type}
  class_declaration: &class
    kind: class
    bases: "body/:use_declaration/* + :base_clause/* + :class_interface_clause/*"
  interface_declaration: *class
  trait_declaration: *class
  enum_declaration: *class
  const_element: {kind: constant}
  enum_case: {kind: constant}
  property_element: {kind: variable, type: ../type}
decorations: [const_declaration, property_declaration]
function_values: [arrow_function]
local_places: [arrow_function, for_statement, arguments, formal_parameters]
constructors: [__construct]
strings: [string, encapsed_string, heredoc_body, nowdoc_body]
blocks: [program, compound_statement, declaration_list, colon_block, case_statement]
imports: [namespace_use_declaration]
namespace: ":namespace_definition/name"

scopes: [function_definition, method_declaration, anonymous_function, arrow_function, declaration_list,
         anonymous_class]
hoists: true
bindings:
  simple_parameter: {name: name, type: type}
  variadic_parameter: {name: name}
  property_promotion_parameter: {name: name, type: type, field_if: .}
  assignment_expression: {name: left, value: right}
  foreach_statement: {name: "1"}
  catch_clause: {name: name, type: type/only}
patterns: {list_literal: "*", pair: "*", by_ref: "0"}
outer_names: {global_declaration: "*"}
assignments: {assignment_expression: left, augmented_assignment_expression: left, update_expression: "0"}

names: [name, variable_name, relative_scope, qualified_name]
own: [$this, self, static]
base: [parent]
rebinds_own: [anonymous_class]
members:
  member_access_expression: {of: object, name: name/=name}
  nullsafe_member_access_expression: {of: object, name: name/=name}
  member_call_expression: {of: object, name: name/=name}
  nullsafe_member_call_expression: {of: object, name: name/=name}
  scoped_call_expression: {of: scope, name: name/=name}
  scoped_property_access_expression: {of: scope, name: name/0}
  class_constant_access_expression: {of: "0", name: "-1"}
calls: {function_call_expression: function, member_call_expression: ., nullsafe_member_call_expression: .,
        scoped_call_expression: .}
creations: {object_creation_expression: "0"}
labels: {argument: name, namespace_definition: name}
indexes: {subscript_expression: "0"}
same_as: {parenthesized_expression: "0", named_type: "0", optional_type: "0"}
doc_types: true
type_names: [primitive_type]
nothing: ["null"]
unions: {union_type: "*"}
modules: php
built_in: [array, bool, callable, float, int, iterable, mixed, never, object, string, void, empty, isset]
declared_by: "function (NAMES)"
capitalised_declared_by: "(class|interface|trait|enum|const|function) (NAMES)"
