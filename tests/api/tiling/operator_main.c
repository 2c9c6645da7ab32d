#include <stdio.h>

int OperatorDevType(void);

int main(void) {
    printf("devType %d\n", OperatorDevType());
    return 0;
}
