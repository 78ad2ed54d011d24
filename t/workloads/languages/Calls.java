/** Three nested calls; nearly all of the time is spent in inner(). */
public class Calls {
    static int inner(int total) {
        for (int step = 0; step < 10_000; step++) {
            total += step ^ (total >> 3);
        }
        return total;
    }

    static int middle(int total) {
        for (int round = 0; round < 4; round++) {
            total = inner(total);
        }
        return total;
    }

    static int outer(int total) {
        return middle(total) + 1;
    }

    public static void main(String[] arguments) {
        int total = 0;
        for (int round = 0; round < 20_000; round++) {
            total = outer(total);
        }
        System.exit(total == 42 ? 1 : 0);
    }
}
