/* bcryptprimitives.dll, from which Polars takes its random numbers. Wine 8 lacks it. */
#include <windows.h>
#include <ntsecapi.h>

__declspec(dllexport) BOOL ProcessPrng(BYTE *buffer, SIZE_T length) { return RtlGenRandom(buffer, (ULONG)length); }
