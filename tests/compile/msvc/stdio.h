/* Stands in for Microsoft's header. */
typedef struct _iobuf FILE;
