/* tallymark._markers: the C markers for Python. One build serves CPython 3.9 and later. */
#define Py_LIMITED_API 0x03090000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "markers/tallymark.h"

/* Unchanged since 3.7, though the stable ABI lists it only from 3.10. */
#ifndef METH_FASTCALL
#define METH_FASTCALL 0x0080
#endif

struct region {
    PyObject base;
    int handle;
};

/* Raises ValueError for a bad name. A limit of tallymark's is no fault of the program's. */
static int find_handle(PyObject *name, int *handle)
{
    const char *text;
    if (!PyArg_Parse(name, "s", &text))
        return -1;
    *handle = tallymark_handle(text);
    if (*handle != TALLYMARK_ERROR_ARGUMENT)
        return 0;
    PyErr_SetString(PyExc_ValueError, "a region's name must not be empty or overlong");
    return -1;
}

static int region_init(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    if ((keywords && PyDict_Size(keywords) > 0) || PyTuple_Size(arguments) != 1) {
        PyErr_SetString(PyExc_TypeError, "region() takes one argument, the region's name");
        return -1;
    }
    return find_handle(PyTuple_GetItem(arguments, 0), &((struct region *)self)->handle);
}

static PyObject *region_enter(PyObject *self, PyObject *)
{
    tallymark_begin_handle(((struct region *)self)->handle);
    Py_RETURN_NONE;
}

static PyObject *region_exit(PyObject *self, PyObject *const *, Py_ssize_t)
{
    tallymark_end_handle(((struct region *)self)->handle);
    Py_RETURN_NONE;
}

static PyObject *result_of(int status)
{
    if (status >= 0)
        Py_RETURN_NONE;
    PyErr_SetString(status == TALLYMARK_ERROR_WRITE      ? PyExc_OSError
                    : status == TALLYMARK_ERROR_ARGUMENT ? PyExc_ValueError
                                                         : PyExc_LookupError,
                    tallymark_strerror(status));
    return nullptr;
}

static PyObject *add_work(PyObject *, PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {"flops", "bytes", nullptr};
    double flops = 0, bytes = 0;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "|dd:add_work", names, &flops, &bytes))
        return nullptr;
    int status = tallymark_add_work(flops, bytes);
    return result_of(status == TALLYMARK_ERROR_ARGUMENT ? status : 0);
}

static PyObject *read_totals(PyObject *, PyObject *name)
{
    const char *text;
    struct tallymark_totals totals;
    if (!PyArg_Parse(name, "s", &text))
        return nullptr;
    int status = tallymark_read(text, &totals);
    if (status < 0)
        return result_of(status);
    return Py_BuildValue("Lddd", (long long)totals.calls, totals.seconds, totals.flops,
                         totals.bytes);
}

static PyObject *report(PyObject *, PyObject *path)
{
    const char *text = nullptr;
    if (path != Py_None && !PyArg_Parse(path, "y", &text))
        return nullptr;
    return result_of(tallymark_report(text));
}

static PyMethodDef region_methods[] = {
    {"__enter__", region_enter, METH_NOARGS, nullptr},
    {"__exit__", (PyCFunction)(void (*)(void))region_exit, METH_FASTCALL, nullptr},
    {nullptr, nullptr, 0, nullptr}};

static PyType_Slot region_slots[] = {
    {Py_tp_init, (void *)region_init}, {Py_tp_methods, region_methods}, {0, nullptr}};

static PyType_Spec region_spec = {.name = "tallymark._markers.Region",
                                  .basicsize = sizeof(struct region),
                                  .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
                                  .slots = region_slots};

static PyMethodDef functions[] = {
    {"add_work", (PyCFunction)(void (*)(void))add_work, METH_VARARGS | METH_KEYWORDS,
     "add_work(flops=0, bytes=0)\n--\n\nDeclare work done in the innermost open region."},
    {"read", read_totals, METH_O, nullptr},
    {"report", report, METH_O, nullptr},
    {nullptr, nullptr, 0, nullptr}};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "tallymark._markers",
                                 .m_methods = functions};

PyMODINIT_FUNC PyInit__markers(void);
PyMODINIT_FUNC PyInit__markers(void)
{
    PyObject *module = PyModule_Create(&definition);
    PyObject *region = module ? PyType_FromSpec(&region_spec) : nullptr;
    if (region && PyModule_AddObject(module, "Region", region) == 0)
        return module;
    Py_XDECREF(region);
    Py_XDECREF(module);
    return nullptr;
}
