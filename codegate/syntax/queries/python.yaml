# The keys and the selectors are explained in ../query.py.
definitions:
  function_definition: {kind: function, type: return_type}
  class_definition: {kind: class, bases: superclasses/*}
  type_alias_statement: {kind: type, type: right}
  assignment: {kind: variable, only_if: left/=identifier, type: type, value: right}
decorations: [decorated_definition]
function_values: [lambda]
local_places: [lambda, for_statement]
constructors: [__init__]
docstrings: {module: 0/=expression_statement/:string, block: 0/=expression_statement/:string}
strings: [string]
blocks: [module, block]
imports: [import_statement, import_from_statement]

scopes: [function_definition, class_definition, lambda, list_comprehension, set_comprehension,
         dictionary_comprehension, generator_expression]
hoists: true
bindings:
  parameters: {name: ":identifier + :list_splat_pattern + :dictionary_splat_pattern"}
  lambda_parameters: {name: ":identifier + :list_splat_pattern + :dictionary_splat_pattern"}
  typed_parameter: {name: "0", type: type}
  default_parameter: {name: name}
  typed_default_parameter: {name: name, type: type}
  assignment: {name: left, type: type, value: right}
  named_expression: {name: name, value: value}
  for_statement: {name: left, each: right}
  for_in_clause: {name: left, each: right}
  as_pattern: {name: "alias/0 | -1", value: "0"}
  case_pattern: {name: ":dotted_name/only | :splat_pattern/0"}
  keyword_pattern: {name: ":dotted_name/only"}
patterns: {pattern_list: "*", tuple_pattern: "*", list_pattern: "*", tuple: "*", list_splat_pattern: "0",
           dictionary_splat_pattern: "0"}
outer_names: {global_statement: "*", nonlocal_statement: "*"}
assignments: {assignment: left, augmented_assignment: left, delete_statement: "0"}

names: [identifier]
own: [self, cls, Self]
base: [super]
members:
  attribute: {of: object, name: attribute}
  member_type: {of: "0", name: "-1"}
calls: {call: function, decorator: "0"}
labels: {keyword_argument: name}
indexes: {subscript: value}
same_as: {await: "0", parenthesized_expression: "0", type: "0"}
nothing: [none]
type_same_as: {string: ":string_content"}
type_names: [string_content]
unions: {binary_operator: left + right, union_type: "*/0"}
generics:
  generic_type: {of: "0", name: ":type_parameter/0"}
  subscript: {of: value, name: subscript}
wrappers: [Optional, Final, ClassVar, Annotated, Type, type, Awaitable]
collections: [list, List, set, Set, frozenset, Sequence, Iterable, Iterator, Collection]
modules: python
