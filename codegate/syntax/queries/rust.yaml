definitions:
  function_item: {kind: function, type: return_type}
  function_signature_item: {kind: function, type: return_type}
  macro_definition: {kind: function, header_ends_at_brace: true}
  struct_item: {kind: class}
  enum_item: {kind: class}
  union_item: {kind: class}
  trait_item: {kind: class, bases: bounds/*}
  type_item: {kind: type, type: type}
  impl_item: {kind: extension, name: type, bases: trait}
  mod_item: {kind: module}
  const_item: {kind: constant, type: type}
  static_item: {kind: constant, type: type}
  enum_variant: {kind: constant}
  field_declaration: {kind: variable, type: type}
local_places: [arguments]
strings: [string_literal, raw_string_literal]
comments: [line_comment, block_comment]
attributes: [attribute_item]
blocks: [source_file, block, declaration_list, match_block]
imports: [use_declaration]

scopes: [function_item, function_signature_item, mod_item, closure_expression, block, for_expression, if_expression,
         while_expression, match_arm]
redeclares: true
bindings:
  parameter: {name: pattern, type: type}
  closure_parameters: {name: "*"}
  type_parameter: {name: name, type: bounds/0}
  let_declaration: {name: pattern, type: type, value: value}
  let_condition: {name: pattern, value: value}
  for_expression: {name: pattern, each: value}
  match_pattern: {name: "0"}
patterns: {tuple_pattern: "*", slice_pattern: "*", or_pattern: "*", tuple_struct_pattern: rest, struct_pattern: rest,
           field_pattern: pattern | name, reference_pattern: "-1", ref_pattern: "-1", mut_pattern: "-1",
           captured_pattern: "*"}
unwrapping: [Some, Ok]
assignments: {assignment_expression: left, compound_assignment_expr: left}

names: [identifier, type_identifier, shorthand_field_identifier, self, crate, super]
own: [self, Self]
members:
  field_expression: {of: value, name: field}
  scoped_identifier: {of: path, name: name}
  scoped_type_identifier: {of: path, name: name}
calls: {call_expression: function, macro_invocation: macro}
creations: {struct_expression: name}
flat_tokens: [token_tree]
indexes: {index_expression: "0"}
same_as: {parenthesized_expression: "0", try_expression: "0", await_expression: "0", reference_expression: value,
          generic_function: function, reference_type: type, dynamic_type: trait, abstract_type: trait}
passes_on: [unwrap, expect, clone, as_ref, as_mut, lock, borrow, borrow_mut, iter, iter_mut, into_iter]
arrays: {array_type: element}
generics:
  generic_type: {of: type, name: ":type_arguments/0"}
wrappers: [Box, Rc, Arc, Option, Result, Mutex, RefCell]
collections: [Vec, VecDeque, HashSet]
modules: rust
open_types: true
declared_by: "(fn|const) (NAMES)"
