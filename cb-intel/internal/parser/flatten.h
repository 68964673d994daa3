// The part of tree-sitter's interface that this package calls. The Go binding compiles the library but keeps its header to
// itself, so these declarations must match the version in go.mod.

#include <stdbool.h>
#include <stdint.h>

typedef struct { uint32_t context[4]; const void *id, *tree; } TSNode;
typedef struct { const void *tree, *id; uint32_t context[3]; } TSTreeCursor;
typedef struct { uint32_t row, column; } TSPoint;
typedef struct {
	uint32_t start_byte, old_end_byte, new_end_byte;
	TSPoint start_point, old_end_point, new_end_point;
} TSInputEdit;

void ts_tree_edit(void *tree, const TSInputEdit *);
uint32_t ts_node_descendant_count(TSNode);
uint32_t ts_node_start_byte(TSNode);
uint32_t ts_node_end_byte(TSNode);
uint16_t ts_node_symbol(TSNode);
bool ts_node_has_error(TSNode);
TSTreeCursor ts_tree_cursor_new(TSNode);
void ts_tree_cursor_delete(TSTreeCursor *);
TSNode ts_tree_cursor_current_node(const TSTreeCursor *);
uint16_t ts_tree_cursor_current_field_id(const TSTreeCursor *);
bool ts_tree_cursor_goto_first_child(TSTreeCursor *);
bool ts_tree_cursor_goto_next_sibling(TSTreeCursor *);
bool ts_tree_cursor_goto_parent(TSTreeCursor *);

// FlatNode is tree.Node.
typedef struct {
	int32_t start, end, parent, after;
	uint16_t kind, field;
	bool flawed;
} FlatNode;

// flatten lists a tree's nodes, parents first, and returns their number: -1 if that is over the capacity.
static int32_t flatten(TSNode root, FlatNode *nodes, int32_t capacity, uint16_t error_kind) {
	TSTreeCursor cursor = ts_tree_cursor_new(root);
	int32_t count = 0, parent = -1;
	do {
		if (count == capacity) {
			count = -1;
			break;
		}
		TSNode node = ts_tree_cursor_current_node(&cursor);
		uint16_t kind = ts_node_symbol(node);
		bool error = kind == UINT16_MAX, suspect = parent < 0 || nodes[parent].flawed;
		nodes[count] = (FlatNode){
			.start = ts_node_start_byte(node),
			.end = ts_node_end_byte(node),
			.parent = parent,
			.after = count + 1,
			.kind = error ? error_kind : kind,
			.field = ts_tree_cursor_current_field_id(&cursor),
			.flawed = error || (suspect && ts_node_has_error(node)),
		};
		count++;
		if (ts_tree_cursor_goto_first_child(&cursor)) {
			parent = count - 1;
			continue;
		}
		while (parent >= 0 && !ts_tree_cursor_goto_next_sibling(&cursor)) {
			ts_tree_cursor_goto_parent(&cursor);
			nodes[parent].after = count;
			parent = nodes[parent].parent;
		}
	} while (parent >= 0);
	ts_tree_cursor_delete(&cursor);
	return count;
}
