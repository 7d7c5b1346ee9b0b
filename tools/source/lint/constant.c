#include "source/lint/constant.h"

bool constant_integer(CXCursor expression, long long *value)
{
    if (!clang_isExpression(expression.kind))
        return false;
    CXEvalResult result = clang_Cursor_Evaluate(expression);
    if (!result)
        return false;
    const bool is_known = clang_EvalResult_getKind(result) == CXEval_Int;
    if (is_known)
        *value = clang_EvalResult_getAsLongLong(result);
    clang_EvalResult_dispose(result);
    return is_known;
}
