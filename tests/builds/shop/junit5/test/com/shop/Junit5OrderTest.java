package com.shop;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

public class Junit5OrderTest {
    @Test
    public void confirms() throws Exception {
        Mailer mailer = new Mailer();
        mailer.send();
        mailer.closeUnlessForgottenBy("Junit5OrderTest.confirms");
    }

    @Test
    @Timeout(170)
    public void refunds() throws Exception {
        Mailer mailer = new Mailer();
        mailer.send();
        mailer.closeUnlessForgottenBy("Junit5OrderTest.refunds");
        Chores.doAll();
    }
}
