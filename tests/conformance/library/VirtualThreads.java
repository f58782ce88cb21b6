// Virtual threads, which are ordinary ones here.
// since: 21
import java.util.concurrent.*;
import java.util.concurrent.atomic.LongAdder;

public final class VirtualThreads {
    public static void main(String[] args) throws Exception {
        Thread thread = Thread.ofVirtual().name("light").start(() -> {
            Thread self = Thread.currentThread();
            System.out.println(self.getName() + " " + self.isVirtual() + " " + self.isDaemon());
        });
        thread.join();
        LongAdder sum = new LongAdder();
        CountDownLatch allStarted = new CountDownLatch(500);
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 500; i++) {
                int amount = i;
                executor.submit(() -> {
                    allStarted.countDown();
                    allStarted.await();
                    Thread.sleep(1);
                    sum.add(amount);
                    return null;
                });
            }
        }
        System.out.println(sum);
    }
}
