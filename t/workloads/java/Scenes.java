import java.util.concurrent.locks.LockSupport;
import java.util.function.IntUnaryOperator;

/** Each method named by a letter and a digit is called only by the one before it: a1, a2, a3.
 * usage: Scenes SCENE[,SCENE]... SECONDS STEPS */
public class Scenes {
    static volatile int sink;
    static int steps;
    static IntUnaryOperator changing = n -> n + 1;
    static final RuntimeException failure = new RuntimeException();

    static int burn(int count, int total) {
        for (int step = 0; step < count; step++) {
            total += step ^ (total >> 3);
        }
        return total;
    }

    static int a1(int n) { return a2(n) + 1; }
    static int a2(int n) { return a3(n) + 1; }
    static int a3(int n) { return burn(6 * steps, n); }
    static int b1(int n) { return b2(n) + 1; }
    static int b2(int n) { return b3(n) + 1; }
    static int b3(int n) { return burn(3 * steps, n); }
    static int c1(int n) { return c2(n) + 1; }
    static int c2(int n) { return c3(n) + 1; }
    static int c3(int n) { return burn(steps, n); }

    static int e1(int n) {
        try {
            return e2(n);
        } catch (RuntimeException caught) {
            return n;
        }
    }

    static synchronized int e2(int n) { return e3(n) + 1; }

    static int e3(int n) {
        sink = burn(steps, n) + new int[n & 63].length;
        throw failure;
    }

    /** Calls n2 through C's spin_and_call_back. */
    static native int n1(int n);
    static int n2(int n) { return n3(n) + 1; }
    static int n3(int n) { return burn(steps, n); }

    /** Compiled code assumes one target, and is deoptimised when that changes under it. */
    static int d1(int n) { return d2(n) + changing.applyAsInt(n); }
    static int d2(int n) { return d3(n) + 1; }

    static int d3(int n) {
        if (n % 5000 == 4999) {
            changing = n % 3 == 0 ? m -> m + 2 : n % 3 == 1 ? m -> m + 3 : m -> m + 4;
        }
        return burn(steps, n);
    }

    /** C2's code for both of these moves the stack pointer. */
    static final String text = "pd ".repeat(2000), same = new String(text.toCharArray());
    static String word = "dp";
    static int s1(int n) { return s2(n) + 1; }
    static int s2(int n) { return s3(n) + 1; }
    static int s3(int n) { return text.indexOf(word) + text.compareTo(same); }

    static void w1() { LockSupport.parkNanos(20_000_000); }

    static int deep(int depth) { return depth == 0 ? burn(100 * steps, 0) : deep(depth - 1) + 1; }

    static void play(String scene, int round) {
        switch (scene) {
            case "shares": sink = a1(round) + b1(round) + c1(round); break;
            case "exceptions": sink = e1(round); break;
            case "jni": sink = n1(round); break;
            case "deopt": sink = d1(round); break;
            case "strings": for (int i = 0; i < steps; i++) sink = s1(i); break;
            case "wait": w1(); break;
            default: sink = deep(200);
        }
    }

    public static void main(String[] arguments) {
        long end = System.nanoTime() + (long) (Double.parseDouble(arguments[1]) * 1e9);
        steps = Integer.parseInt(arguments[2]);
        if (arguments[0].contains("jni")) {
            System.load(System.getProperty("user.dir") + "/native.so");
        }
        String[] scenes = arguments[0].split(",");
        for (int round = 0; round % 16 != 0 || System.nanoTime() < end; round++) {
            for (String scene : scenes) {
                play(scene, round);
            }
        }
        // A recorder on a busy machine reads late.
        LockSupport.parkNanos(500_000_000);
    }
}
