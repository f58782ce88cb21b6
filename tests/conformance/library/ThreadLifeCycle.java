// States, interrupts, handlers, executors, and the order in which a program ends.
import java.lang.management.ManagementFactory;
import java.lang.ref.Cleaner;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

public final class ThreadLifeCycle {
    static volatile boolean stop;

    static void interruptIn(Thread.State state, String label, Outcome.Action action) throws InterruptedException {
        Thread thread = new Thread(() -> {
            Outcome.showClass(label, action);
            System.out.println("  still interrupted: " + Thread.interrupted());
        });
        thread.start();
        awaitState(thread, state);
        thread.interrupt();
        thread.join();
    }

    static void awaitState(Thread thread, Thread.State state) {
        while (thread.getState() != state) {
            Thread.onSpinWait();
        }
    }

    public static void main(String[] args) throws Exception {
        Thread main = Thread.currentThread();
        System.out.println(main.getName() + " " + main.getThreadGroup().getParent().getName() + " " + main.getPriority());
        Object lock = new Object();
        interruptIn(Thread.State.TIMED_WAITING, "sleep", () -> Thread.sleep(Long.MAX_VALUE));
        interruptIn(Thread.State.WAITING, "wait", () -> { synchronized (lock) { lock.wait(); } });
        interruptIn(Thread.State.TIMED_WAITING, "park", () -> LockSupport.parkUntil(Long.MAX_VALUE));
        interruptIn(Thread.State.WAITING, "join", main::join);
        main.interrupt();
        Outcome.showClass("interrupted first", () -> Thread.sleep(0));
        Outcome.showClass("not the owner", lock::wait);
        Outcome.showClass("negative", () -> lock.wait(-1));
        LockSupport.unpark(main);
        LockSupport.park();

        Thread blocked = new Thread(() -> { synchronized (lock) { throw new IllegalStateException("uncaught"); } }, "blocked");
        blocked.setUncaughtExceptionHandler((thread, e) -> System.out.println(thread.getName() + " " + e));
        System.out.println(blocked.getState());
        synchronized (lock) {
            blocked.start();
            awaitState(blocked, Thread.State.BLOCKED);
        }
        blocked.join();
        System.out.println(blocked.getState() + " " + blocked.isAlive() + " " + blocked.getThreadGroup());
        Outcome.showClass("twice", blocked::start);

        Thread spinner = new Thread(() -> { while (!stop) { } });
        spinner.start();
        Thread.sleep(5);
        stop = true;
        spinner.join();

        ScheduledExecutorService timer = Executors.newScheduledThreadPool(2);
        System.out.println(timer.schedule(() -> "later", 3, TimeUnit.MILLISECONDS).get());
        Outcome.show("timeout", () -> timer.schedule(() -> "never", 1, TimeUnit.DAYS).get(1, TimeUnit.MILLISECONDS));
        System.out.println(timer.shutdownNow().size() + " " + timer.awaitTermination(1, TimeUnit.MINUTES));
        System.out.println(CompletableFuture.supplyAsync(() -> 20).thenCombineAsync(CompletableFuture.supplyAsync(() -> 22), Integer::sum).get());
        System.out.println(IntStream.range(0, 5000).parallel().boxed().sorted(Comparator.reverseOrder()).findFirst());

        CountDownLatch cleaned = new CountDownLatch(1);
        Cleaner.create().register(new Object(), cleaned::countDown);
        while (!cleaned.await(1, TimeUnit.MILLISECONDS)) {
            System.gc();
        }

        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        byte[] block = new byte[1 << 20];
        System.out.println((threads.getCurrentThreadAllocatedBytes() - before) / block.length + " "
            + (threads.getCurrentThreadCpuTime() > 0) + " " + threads.getThreadInfo(main.getId()).getThreadState());
        long collections = ManagementFactory.getGarbageCollectorMXBeans().stream().mapToLong(bean -> bean.getCollectionCount()).sum();
        System.out.println((collections > 0) + " " + (ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() > 0)
            + " " + (ManagementFactory.getRuntimeMXBean().getPid() == ProcessHandle.current().pid()));

        Thread daemon = new Thread(() -> { while (true) { LockSupport.park(); } });
        daemon.setDaemon(true);
        daemon.start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook, with the daemon alive: " + daemon.isAlive())));
        new Thread(() -> Outcome.showClass("outlives main", main::join)).start();
    }
}
