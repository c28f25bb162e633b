int wide(void) __asm__("関数関数関数関数関数関数関数関数関数関数関数関数関数関数関数関数");
int wide(void) { return 1; }

int verbose(void) __asm__("_ZNSt3mapINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEES5_St4lessIS5_ESaISt4pairIKS5_S5_EEEixERS9_");
int verbose(void) { return 2; }

int call(void) { return wide() + verbose(); }
