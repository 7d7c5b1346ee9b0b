/* How objects end. */
#include "source/lint/flow/interpreter.h"

#include "source/lint/evidence.h"

static void destroy(flow *f, value place, CXType type, CXCursor at)
{
    const class_facts *facts = facts_of(f->file, type);
    if (!facts->has_destructor || !f->now.is_reached)
        return;
    if (vector_memory(type) != MEMORY_UNKNOWN) {
        destroy_vector(f, place, type, at);
    } else if (facts->is_library) {
        expose(f, place);
        f->now.in_flight = NULL;
    } else if (is_array(type) || f->steps++ > f->most_steps || f->depth >= MOST_DEPTH) {
        expose(f, place);
        run_unknown_code(f);
    } else {
        f->depth++;
        if (!clang_Cursor_isNull(facts->destructor))
            call_method(f, facts->destructor, place, type, at);
        for (const part *each = facts->last_part; each; each = each->earlier)
            if (each->offset < 0 || each->type.kind == CXType_Unexposed)
                expose(f, place);
            else
                destroy(f, moved(place, number_of(each->offset)), each->type, at);
        f->depth--;
    }
}

void destroy_later(flow *f, value place, CXType type, CXCursor owner)
{
    if (!facts_of(f->file, type)->has_destructor)
        return;
    cleanup *added = ARENA_NEW(&f->memory, cleanup);
    *added = (cleanup){f->cleanups, place, type, owner};
    f->cleanups = added;
}

void destroy_down_to(flow *f, const cleanup *kept)
{
    while (f->cleanups && f->cleanups != kept) {
        const cleanup *last = f->cleanups;
        f->cleanups = last->earlier;
        destroy(f, last->place, last->type, last->owner);
    }
}

void evaluate_delete(flow *f, CXCursor expression)
{
    const CXCursor operand = operand_of(expression);
    const CXType type = target_type(plain_type(operand));
    const value pointer = evaluate(f, operand);
    if (pointer.is != VALUE_POINTER || file_mentions(f->file, "operator delete")) {
        expose(f, pointer);
        run_unknown_code(f);
        return;
    }
    if (pointer.block->kind == MEMORY_NEW &&
        clang_Cursor_isNull(facts_of(f->file, type)->virtual_function) &&
        number_is(pointer.block->size, size_of(type)))
        destroy(f, pointer, type, expression);
    else if (type.kind == CXType_Record)
        run_unknown_code(f);
    release(f, (event){.at = here(f, expression),
                       .expression = operand,
                       .pointer = pointer,
                       .frees = MEMORY_NEW});
}
