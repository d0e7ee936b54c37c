package com.shop;

import org.junit.After;
import org.junit.Before;
import org.junit.Test;

public class Junit4StockTest {
    private Mailer mailer;

    @Before
    public void setUp() {
        mailer = new Mailer();
    }

    @Test
    public void reorders() throws Exception {
        mailer.send();
    }

    @After
    public void tearDown() {
        mailer.closeUnlessForgottenBy("Junit4StockTest.setUp");
    }
}
