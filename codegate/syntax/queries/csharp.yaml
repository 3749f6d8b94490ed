definitions:
  method_declaration: {kind: function, type: returns, extended: "parameters/0/:modifier/~this/../type"}
  constructor_declaration: {kind: function}
  # The grammar takes an `extension(Type name) { ... }` block for a constructor with local functions.
  local_function_statement: {kind: function, type: type, extended: ../../=constructor_declaration/parameters/0/type}
  class_declaration: &class {kind: class, bases: ":base_list/*"}
  struct_declaration: *class
  interface_declaration: *class
  record_declaration: *class
  enum_declaration: {kind: class}
  delegate_declaration: {kind: type}
  enum_member_declaration: {kind: constant}
  property_declaration: {kind: variable, type: type}
  variable_declarator: {kind: variable, type: ../type}
decorations: [variable_declaration, field_declaration, event_field_declaration]
local_places: [block, global_statement]
strings: [string_literal, raw_string_literal, verbatim_string_literal]
blocks: [compilation_unit, block, declaration_list, switch_section]
imports: [using_directive]
namespace: ":file_scoped_namespace_declaration/name | :namespace_declaration/name"

scopes: [method_declaration, constructor_declaration, local_function_statement, class_declaration, struct_declaration,
         interface_declaration, record_declaration, delegate_declaration, property_declaration, operator_declaration,
         conversion_operator_declaration, indexer_declaration, lambda_expression, anonymous_method_expression, block,
         for_statement, foreach_statement, catch_clause, using_statement, switch_expression_arm]
bindings:
  parameter: {name: name, type: type, field_if: ../../=record_declaration}
  parameter_list: {name: name}
  variable_declarator: {name: "name | :tuple_pattern", type: ../type, value: "1"}
  foreach_statement: {name: left, type: type, each: right}
  catch_declaration: {name: name, type: type}
  declaration_pattern: {name: name, type: type}
  declaration_expression: {name: name, type: type}
  lambda_expression: {name: parameters}
  from_clause: {name: name}
  type_parameter: {name: name}
patterns: {tuple_pattern: "*"}
assignments: {assignment_expression: left}

names: [identifier, implicit_parameter, this, base]
own: [this]
base: [base]
implicit_self: true
members:
  member_access_expression: {of: expression, name: name/=generic_name/0 | name}
  conditional_access_expression: {of: condition, name: "-1/name/=generic_name/0 | -1/name"}
  qualified_name: {of: qualifier, name: name/=generic_name/0 | name}
calls: {invocation_expression: function}
creations: {object_creation_expression: type}
labels: {argument: name, initializer_expression: ":assignment_expression/left", namespace_declaration: name,
         file_scoped_namespace_declaration: name, anonymous_object_creation_expression: ":identifier"}
indexes: {element_access_expression: expression}
casts: {cast_expression: type, as_expression: right}
same_as: {parenthesized_expression: "0", await_expression: "0", postfix_unary_expression: "0", nullable_type: type,
          primary_constructor_base_type: "0"}
passes_on: [ConfigureAwait]
type_names: [predefined_type]
arrays: {array_type: type}
generics:
  generic_name: {of: "0", name: ":type_argument_list/0"}
wrappers: [Task, ValueTask, Nullable]
collections: [List, IList, IEnumerable, ICollection, IReadOnlyList, IReadOnlyCollection, HashSet]
modules: csharp
open_types: true
built_in: [bool, byte, char, decimal, double, float, int, long, nameof, object, string, var, void]
declared_by: "(public|internal|static) [^=(]* (NAMES)"
capitalised_declared_by: "(class|struct|interface|enum|record) (NAMES)"
