// What the linker's --wrap puts in place of a mutex.

int skipLock(void *mutex) __asm__("__wrap_pthread_mutex_lock");
int skipUnlock(void *mutex) __asm__("__wrap_pthread_mutex_unlock");

int skipLock(void *mutex) { return !mutex; }
int skipUnlock(void *mutex) { return !mutex; }
