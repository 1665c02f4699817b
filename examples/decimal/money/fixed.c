#include <Python.h>

static PyObject *compound(PyObject *self, PyObject *arguments) {
  unsigned long long amount, rate, scale, periods;
  if (!PyArg_ParseTuple(arguments, "KKKK", &amount, &rate, &scale, &periods)) return NULL;
  if (scale == 0) return PyErr_Format(PyExc_ZeroDivisionError, "scale is 0");
  // The compiler turns this 128-bit division into a call to __udivti3.
  while (periods--) amount = (unsigned __int128)amount * rate / scale;
  return PyLong_FromUnsignedLongLong(amount);
}

static PyMethodDef methods[] = {{"compound", compound, METH_VARARGS}, {NULL}};
static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_fixed", NULL, -1, methods};

PyMODINIT_FUNC PyInit__fixed(void) { return PyModule_Create(&definition); }
