// An extension module called NAME, whose compute(n) is EXPRESSION.
#include <Python.h>

#define JOIN(a, b) a##b
#define INIT(name) JOIN(PyInit_, name)

long helper(long);

static PyObject *compute(PyObject *self, PyObject *number) {
  long n = PyLong_AsLong(number);
  return PyLong_FromLong(EXPRESSION);
}

static PyMethodDef methods[] = {{"compute", compute, METH_O}, {NULL}};
static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "module", NULL, -1, methods};

PyMODINIT_FUNC INIT(NAME)(void) { return PyModule_Create(&definition); }
